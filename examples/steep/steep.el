;;; steep.el --- A tea timer  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The package that llm-test's demo tests.  The command `steep' lists teas,
;; and keys there add one, brew one and remove one.

;;; Code:

(require 'hl-line)
(require 'tabulated-list)

(defvar steep-menu
  '(("Assam" . 240) ("Darjeeling" . 180) ("Matcha" . 1) ("Oolong" . 300) ("Sencha" . 60))
  "The teas that can be added, each with its seconds of brewing.")

(defvar steep--pot (list (list "Oolong" "dry") (list "Matcha" "dry"))
  "The teas in the list, each as (NAME STATE).")

(defun steep--seconds (tea)
  "Return the seconds that TEA brews for."
  (cdr (assoc (car tea) steep-menu)))

(defun steep--quicker-p (one other)
  "Return non-nil if the tea ONE is ready sooner than OTHER."
  (< (steep--seconds one) (steep--seconds other)))

(defun steep--redraw ()
  "Show the teas, the quickest first."
  (with-current-buffer "*steep*"
    (setq tabulated-list-entries
          (mapcar (lambda (tea)
                    (list (car tea)
                          (vector (car tea)
                                  (format-seconds "%m:%.2s" (steep--seconds tea))
                                  (cadr tea))))
                  (sort (copy-sequence steep--pot) #'steep--quicker-p)))
    (tabulated-list-print t)
    (hl-line-highlight)))

(defun steep--at-point ()
  "Return the tea on this line."
  (or (assoc (tabulated-list-get-id) steep--pot) (user-error "No tea on this line")))

(defun steep-add (name)
  "Add the tea NAME to the list."
  (interactive
   (list (completing-read "Add tea: " steep-menu
                          (lambda (tea) (not (assoc (car tea) steep--pot))) t)))
  (unless (assoc name steep-menu)
    (user-error "No tea was chosen"))
  (push (list name "dry") steep--pot)
  (steep--redraw))

(defun steep-brew ()
  "Brew the tea on this line, and say when it is ready."
  (interactive)
  (let ((tea (steep--at-point)))
    (setcar (cdr tea) "brewing")
    (steep--redraw)
    (run-with-timer (steep--seconds tea) nil
                    (lambda ()
                      (setcar (cdr tea) "ready")
                      (steep--redraw)
                      (message "Your %s is ready" (car tea))))))

(defun steep-remove ()
  "Remove the tea on this line, after asking."
  (interactive)
  (let ((tea (steep--at-point)))
    (when (y-or-n-p (format "Remove %s? " (car tea)))
      (setq steep--pot (delq tea steep--pot))
      (steep--redraw))))

(define-derived-mode steep-mode tabulated-list-mode "Steep"
  "Major mode for the list of teas."
  (setq tabulated-list-format [("Tea" 14 nil) ("Time" 8 nil) ("State" 8 nil)])
  (tabulated-list-init-header)
  (hl-line-mode))

(define-key steep-mode-map "a" #'steep-add)
(define-key steep-mode-map "b" #'steep-brew)
(define-key steep-mode-map "d" #'steep-remove)

;;;###autoload
(defun steep ()
  "Show the list of teas."
  (interactive)
  (switch-to-buffer "*steep*")
  (steep-mode)
  (steep--redraw))

(provide 'steep)
;;; steep.el ends here

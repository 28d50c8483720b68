;;; llm-test-provider.el --- Choose llm-test's model and its key  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Turns a string, a plist or a provider object of the `llm' package into
;; the plist that the module takes.  No error here prints a provider, since
;; that may hold a key.

;;; Code:

(require 'cl-lib)
(require 'seq)
(require 'subr-x)
(require 'llm-test-settings)

(llm-test--declare-module llm-test--module-key-sources llm-test--module-url-variable)
(autoload 'llm-test--from-llm "llm-test-llm")
(autoload 'json-encode "json")
(declare-function auth-source-pick-first-password "auth-source" (&rest spec))

(defun llm-test--as-plist (provider)
  "Return PROVIDER as a plist."
  (cond
   ((symbolp provider) (llm-test--as-plist (symbol-name provider)))
   ((stringp provider)
    (let ((slash (string-search "/" provider)))
      (list :api (downcase (substring provider 0 slash))
            :model (and slash (substring provider (1+ slash))))))
   ((recordp provider) (llm-test--from-llm provider))
   ((keywordp (car-safe provider))
    (cl-loop for key in provider by #'cddr
             unless (memq key '(:api :model :url :key :headers :parameters))
             do (user-error "Its plist may only hold %s"
                            ":api, :model, :url, :key, :headers and :parameters"))
    provider)
   (t (user-error "It must be a string, a plist or a provider of the llm package"))))

(defun llm-test--evaluate-provider (text)
  "Return the value of the form in TEXT, and load the `llm' library that it needs."
  (let ((form (car (read-from-string text))))
    (dolist (symbol (flatten-tree form))
      (when (and (symbolp symbol) (not (fboundp symbol))
                 (string-match "\\`make-\\(llm-[a-z0-9]+\\)" (symbol-name symbol)))
        (let ((library (match-string 1 (symbol-name symbol))))
          (seq-some (lambda (name) (require (intern name) nil t))
                    (list library (pcase library ("llm-openrouter" "llm-openai") (_ "llm")))))))
    (eval form t)))

(defun llm-test--find-key (own sources)
  "Return the key OWN, or else one from the environment or from auth-source.
SOURCES is the module's plist of where to look."
  (let ((key (if (functionp own) (funcall own) own))
        (variables (cons "LLM_TEST_API_KEY" (append (plist-get sources :variables) nil))))
    (unless (or (null key) (stringp key))
      (user-error "Its key must be a string, or a function that returns one"))
    (or (and key (not (string-blank-p key)) key)
        (seq-some #'llm-test--getenv variables)
        (and (require 'auth-source)
             (auth-source-pick-first-password :host (plist-get sources :host) :user "apikey"))
        (and (plist-get sources :required)
             (user-error "It needs an API key; set %s, or add \
`machine %s login apikey password ...' to auth-source"
                         (string-join variables " or ") (plist-get sources :host))))))

(defun llm-test--header-lines (text)
  "Return each \"Name: value\" line of TEXT as a vector of those two.
A line without a colon has an empty name, which the module refuses."
  (mapcar (lambda (line)
            (let ((colon (string-search ":" line)))
              (vector (substring line 0 (or colon 0)) (substring line (1+ (or colon -1))))))
          (split-string (or text "") "\n" t "[ \t\r]+")))

(defun llm-test--headers (headers)
  "Return HEADERS as a list of vectors, each of a name and a value.
They are an alist or a plist, whose values may be functions, or lines of text."
  (let ((header (lambda (name value)
                  (vector (string-remove-prefix ":" (format "%s" name))
                          (format "%s" (if (functionp value) (funcall value) value))))))
    (cond ((stringp headers) (llm-test--header-lines headers))
          ((not (proper-list-p headers)) (user-error "Its :headers must be an alist"))
          ((keywordp (car headers))
           (cl-loop for (name value) on headers by #'cddr collect (funcall header name value)))
          (t (seq-mapcat (lambda (entry)
                           (pcase entry
                             ((pred stringp) (llm-test--header-lines entry))
                             ((or `(,name ,value) `(,name . ,value))
                              (list (funcall header name value)))
                             (_ (user-error "Its :headers must be an alist"))))
                         headers)))))

(defun llm-test--parameters (parameters)
  "Return the module's vector for LLM_TEST_PARAMETERS, and then for PARAMETERS.
Those are a plist, an alist, a hash table or a string of JSON."
  (let ((inherited (llm-test--setting "LLM_TEST_PARAMETERS"))
        (own (if (string-or-null-p parameters)
                 parameters
               (json-encode (cl-sublis '((:false . :json-false) (:null)) parameters)))))
    (vconcat (and inherited (list (vector "LLM_TEST_PARAMETERS" inherited)))
             (and own (list (vector "its :parameters" own))))))

(defun llm-test--resolve (provider)
  "Return the module's plist for PROVIDER."
  (let* ((given (llm-test--as-plist provider))
         (text (lambda (key) (and (plist-get given key) (format "%s" (plist-get given key)))))
         (url-variable (llm-test--module-url-variable (funcall text :api)))
         (plist (list :api (funcall text :api) :model (funcall text :model)
                      :url (or (funcall text :url) (llm-test--setting "LLM_TEST_BASE_URL"))
                      :vendor-url (and url-variable (llm-test--getenv url-variable))
                      :headers (vconcat (llm-test--header-lines
                                         (llm-test--setting "LLM_TEST_HEADERS"))
                                        (llm-test--headers (plist-get given :headers)))
                      :parameters (llm-test--parameters (plist-get given :parameters))))
         (sources (llm-test--module-key-sources plist)))
    (cond (sources (append plist (list :key (llm-test--find-key (plist-get given :key) sources))))
          (noninteractive plist)
          (t (user-error "Only a batch Emacs can use stdio")))))

(defun llm-test--named-provider (keyword)
  "Return the provider KEYWORD, or else that of the settings, or nil.
It is a cons of the setting's name and its value, which is nil for a form."
  (cond (keyword (cons ":provider" keyword))
        ((assoc "--provider-elisp" llm-test--options) (list "LLM_TEST_PROVIDER_ELISP"))
        ((assoc "--model" llm-test--options))
        (llm-test-provider (cons "llm-test-provider" llm-test-provider))
        ((llm-test--setting "LLM_TEST_PROVIDER_ELISP") (list "LLM_TEST_PROVIDER_ELISP"))
        ((llm-test--setting "LLM_TEST_MODEL")
         (cons "LLM_TEST_MODEL" (llm-test--setting "LLM_TEST_MODEL")))))

(defun llm-test--provider (keyword)
  "Return the module's plist for the provider KEYWORD, or else for the settings."
  (pcase-let ((`(,origin . ,provider)
               (or (llm-test--named-provider keyword)
                   (user-error "No model is named; \
set LLM_TEST_MODEL to api/model or stdio, or set llm-test-provider.  \
With no key, use M-x llm-test-record-by-hand, or a coding agent with llm-test-mcp"))))
    (condition-case problem
        (llm-test--resolve (or provider (llm-test--evaluate-provider (llm-test--setting origin))
                               (user-error "It gives nil")))
      (error (user-error "%s cannot be used: %s" origin
                         ;; Other errors may quote their arguments.
                         (if (memq (car problem) '(error user-error void-function void-variable
                                                         file-missing))
                             (error-message-string problem)
                           (get (car problem) 'error-message)))))))

(defun llm-test--keys-in-environment ()
  "Return a vector of the keys and headers in the environment, to be hidden."
  (vconcat (delq nil (mapcar #'llm-test--getenv
                             (vconcat ["LLM_TEST_API_KEY"]
                                      (plist-get (llm-test--module-key-sources nil) :variables))))
           (mapcar (lambda (header) (aref header 1))
                   (llm-test--header-lines (llm-test--setting "LLM_TEST_HEADERS")))))

(defun llm-test--proxies ()
  "Return the proxy variables as a plist."
  (mapcan (lambda (name)
            (list (intern (concat ":" name))
                  (or (llm-test--getenv name) (llm-test--getenv (upcase name)))))
          '("https_proxy" "http_proxy" "all_proxy" "no_proxy")))

(provide 'llm-test-provider)
;;; llm-test-provider.el ends here
